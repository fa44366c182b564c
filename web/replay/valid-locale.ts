/*
 * Gives the page a valid `navigator.language`. uPlot hands it to `Intl` as it loads, which throws on a system
 * locale such as "C" or "en-US@posix". Import this before uPlot.
 */
try {
  Intl.getCanonicalLocales(navigator.language);
} catch {
  Object.defineProperty(navigator, "language", { value: "en" });
}
