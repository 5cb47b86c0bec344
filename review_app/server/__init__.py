"""The web server: the guard on every request, sign-in pages and the REST routes."""
