# For `promtool test rules`. All is well for 20 minutes, and then everything fails.
rule_files: [../../infra/server/alerts.yml]

tests:
  - interval: 1m
    input_series:
      - { series: 'up{job="linnet"}', values: 1x20 0x20 }
      - { series: linnet_ready, values: 1x20 0x20 }
      - { series: 'linnet_requests_total{function="redirect", status="3xx"}', values: 0+1000x41 }
      - { series: 'linnet_requests_total{function="redirect", status="5xx"}', values: 0+5x20 200+100x20 }
      - { series: linnet_clicks_dropped_total, values: 7x20 8+1x20 }
      - { series: linnet_disk_size_bytes, values: 100x41 }
      - { series: linnet_disk_available_bytes, values: 11x20 9x20 }
      - { series: linnet_webhooks_paused, values: 0x20 1x20 }
      - { series: linnet_faults, values: 0x20 1x20 }
      - { series: linnet_backup_age_seconds, values: 3600x20 7300x20 }
    promql_expr_test:
      - { eval_time: 20m, expr: count(ALERTS), exp_samples: [] }
      - { eval_time: 40m, expr: 'count(ALERTS{alertstate="firing"})', exp_samples: [{ value: 8 }] }
