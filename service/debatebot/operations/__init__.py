"""Looking after what is stored: listing and counting it, moving it, deleting it, and whether all is well."""
