"""Long work: what each job does, the queue that holds it and the worker that runs it."""
