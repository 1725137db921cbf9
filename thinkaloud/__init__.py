"""The application: command line, settings, store, jobs, server and demo shop."""
