/** The bundler gathers imported styles into `app/main.css`. */
declare module "*.css";
