"""What a user can have done. The commands, the forms, Python and the jobs all come from these."""
