# Dagster's settings for this project. Gleanery writes this file once; your changes are kept.
telemetry: {enabled: false}
nux: {enabled: false}
auto_materialize: {enabled: false, use_sensors: false}
freshness: {enabled: false}
sensors: {use_threads: true, num_workers: 4}
compute_logs: {module: dagster._core.storage.noop_compute_log_manager, class: NoOpComputeLogManager}

# One event log for all runs is quicker to write than a file for each, and leaves nothing behind when pruned.
event_log_storage:
  module: resources.event_log
  class: EventLog
  config: {base_dir: {env: DAGSTER_HOME}}

retention:
  schedule: {purge_after_days: {skipped: 1, failure: 30, success: 30}}
  sensor: {purge_after_days: {skipped: 1, failure: 7, success: 7}}

# Each kind of work in each domain has a lane of its own, so a long crawl never takes the slot of a poll.
run_queue:
  dequeue_interval_seconds: 1
  dequeue_use_threads: true
  dequeue_num_workers: 4
  max_concurrent_runs: -1
  tag_concurrency_limits:
    - {key: gleanery/lane, value: {applyLimitPerUniqueValue: true}, limit: 4}
    - {key: dagster/backfill, limit: 2}
