/** A view imports a style sheet only for its effect: the bundler adds it to the view's page. */
declare module "*.css" {}
