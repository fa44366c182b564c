/** Stamped on builds and segments. A test holds it equal to the package's version. */
export const ENGINE_VERSION = "0.2.0";
