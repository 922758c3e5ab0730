"""One folder for each feature. Each may import those before it in `brain._app.plugins`."""
