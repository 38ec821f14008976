# Dagster's settings for this project's cluster. Gleanery writes this file once; your changes are kept.
# It sets both variables from cluster.yaml, so that no password is stored here.
telemetry: {enabled: false}
nux: {enabled: false}
auto_materialize: {enabled: false, use_sensors: false}
freshness: {enabled: false}
sensors: {use_threads: true, num_workers: 4}
compute_logs: {module: dagster._core.storage.noop_compute_log_manager, class: NoOpComputeLogManager}

storage:
  postgres: {postgres_url: {env: GLEANERY_STORAGE_URL}}

run_launcher:
  module: dagster_celery.launcher
  class: CeleryRunLauncher
  config:
    broker: {env: GLEANERY_BROKER_URL}
    backend: {env: GLEANERY_BROKER_URL}
    default_queue: crawls
    config_source:
      task_ignore_result: true
      # Without timeouts, a command to a Redis that was cut off waits for ever.
      broker_transport_options:
        {socket_timeout: 15, socket_connect_timeout: 15, max_retries: 3, interval_start: 0, interval_step: 0.2}
      worker_disable_prefetch: true  # a run waits in Redis for any free slot, and not behind a busy one
      worker_max_memory_per_child: 1000000  # kB; a slot that has grown past this is replaced after its run

# Celery cannot tell that a worker was killed. Gleanery can, by the lease that each run holds.
run_monitoring: {enabled: false}

retention:
  schedule: {purge_after_days: {skipped: 1, failure: 30, success: 30}}
  sensor: {purge_after_days: {skipped: 1, failure: 7, success: 7}}

# The workers' slots are the limit. Only a backfill has its own, so that other crawls get a turn.
run_queue:
  dequeue_interval_seconds: 1
  dequeue_use_threads: true
  dequeue_num_workers: 4
  max_concurrent_runs: -1
  tag_concurrency_limits:
    - {key: dagster/backfill, limit: 16}
