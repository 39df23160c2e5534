"""Rich renderables: the app and the command line draw the same ones."""
