"""The watch server: rebuilds a private copy of the site as files change, and keeps open pages up to date."""
