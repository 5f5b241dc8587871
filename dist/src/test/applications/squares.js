// BullMQ's part in JobQueuesIT: `work` runs jobs until SIGTERM, `submit` adds them and prints their results.
const { Queue, QueueEvents, Worker } = require('bullmq');

const connection = { url: process.env.REDIS_URL };

function work() {
  const worker = new Worker('squares', async ({ data: { n }, attemptsMade }) => {
    if (n % 10 === 0 && attemptsMade === 0) throw new Error('failing once');
    return n * n;
  }, { connection, concurrency: 8 });
  worker.on('error', console.error);
  process.on('SIGTERM', () => worker.close());
}

async function submit() {
  const queue = new Queue('squares', { connection });
  const events = new QueueEvents('squares', { connection, lastEventId: '0' });
  const unfinished = new Set(Array.from({ length: 1000 }, (_, i) => `job-${i + 1}`));
  const finished = new Promise((resolve, reject) => {
    events.on('completed', ({ jobId }) => unfinished.delete(jobId) && unfinished.size === 0 && resolve());
    events.on('error', reject);
  });
  const jobs = await queue.addBulk([...unfinished].map((jobId, i) => ({
    name: 'square',
    data: { n: i + 1 },
    opts: { jobId, attempts: 2, backoff: { type: 'fixed', delay: 50 }, priority: i % 3 },
  })));
  await finished;
  for (const job of await Promise.all(jobs.map(({ id }) => queue.getJob(id)))) {
    console.log(`${job.returnvalue} ${job.attemptsMade}`);
  }
  await Promise.all([events.close(), queue.close()]);
}

({ work, submit })[process.argv[2]]();
