declare module "*.sql" {
  const text: string;
  export default text;
}

declare module "*.wasm" {
  const module: WebAssembly.Module;
  export default module;
}

/** The Workers' types leave out that these bytes are never shared, which the DOM's types say. */
interface TextEncoder {
  encode(input?: string): Uint8Array<ArrayBuffer>;
}
