declare module "*.svg" {
  /** The image itself, as a data: address. */
  const address: string;
  export default address;
}
