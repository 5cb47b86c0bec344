"""The files of a release: how they are written, loaded, verified and compared."""
