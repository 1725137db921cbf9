"""The work behind routing and recurrence: writing, sending, polling and watching."""
