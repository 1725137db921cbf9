"""Failures that a user can do something about. Their messages say what."""


class Failure(Exception):
    exit_status = 1


class BadInput(Failure):
    exit_status = 2
