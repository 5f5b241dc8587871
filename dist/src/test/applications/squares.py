"""Celery's part in JobQueuesIT, with the server as both broker and result backend."""

import os

from celery import Celery, Task, group

app = Celery("squares", broker=os.environ["REDIS_URL"], backend=os.environ["REDIS_URL"])


@app.task(bind=True, acks_late=True, max_retries=1, default_retry_delay=0.05)
def square(task: Task, n: int) -> tuple[int, int]:
    if n % 10 == 0 and task.request.retries == 0:
        raise task.retry()
    return n * n, task.request.retries + 1


def submit() -> None:
    for result, attempts in group(square.s(n) for n in range(1, 1001))().get():
        print(result, attempts)
