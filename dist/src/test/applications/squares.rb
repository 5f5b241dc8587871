# Sidekiq's part in JobQueuesIT: the job, and when run as a program, the client that prints the results.
require "sidekiq"
require "sidekiq/job_retry"

Sidekiq.options[:poll_interval_average] = 0.2
# Sidekiq would add up to nine seconds at random to the wait before a retry.
Sidekiq::JobRetry.define_method(:rand) { |_limit| 0 }

class Square
  include Sidekiq::Worker
  sidekiq_options retry: 1
  sidekiq_retry_in { 1 }

  def perform(n)
    Sidekiq.redis do |redis|
      attempt = redis.hincrby("attempts", n, 1)
      raise "failing once" if n % 10 == 0 && attempt == 1
      redis.hset("results", n, n * n)
    end
  end
end

if $PROGRAM_NAME == __FILE__
  numbers = (1..1000).to_a
  numbers.each { |n| Square.perform_async(n) }
  Sidekiq.redis do |redis|
    sleep 0.05 until redis.hlen("results") == numbers.size
    redis.hmget("results", numbers).zip(redis.hmget("attempts", numbers)) { |row| puts row.join(" ") }
  end
end
