declare module "*/sandbox-guest.txt" {
  const script: string;
  export default script;
}
