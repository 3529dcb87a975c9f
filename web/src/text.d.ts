// The bundler reads these as text.
declare module "*.pow" {
  const text: string;
  export default text;
}
