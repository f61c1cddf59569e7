groups:
  - name: linnet
    rules:
      - alert: LinnetDown
        expr: up{job="linnet"} == 0
        for: 1m
        labels: { severity: page }
        annotations:
          summary: Linnet does not answer, so no link works.

      - alert: LinnetNotReady
        expr: linnet_ready == 0
        for: 2m
        labels: { severity: page }
        annotations:
          summary: Linnet cannot do all of its work. GET /v1/ready names the cause.

      - alert: LinnetVisitsFailing
        expr: >-
          sum by (instance) (rate(linnet_requests_total{function="redirect", status="5xx"}[5m]))
          > 0.01 * sum by (instance) (rate(linnet_requests_total{function="redirect"}[5m]))
        for: 5m
        labels: { severity: page }
        annotations:
          summary: More than one visit in a hundred gets an error.

      - alert: LinnetClicksDropped
        expr: increase(linnet_clicks_dropped_total[10m]) > 0
        labels: { severity: warning }
        annotations:
          summary: Some clicks were not counted. Linnet's log says why.

      - alert: LinnetDataDamaged
        expr: linnet_faults > 0
        labels: { severity: page }
        annotations:
          summary: Some stored data is damaged or missing. Linnet's log and linnet check name it.

      - alert: LinnetBackupMissing
        expr: linnet_backup_age_seconds > 2 * 3600 or increase(linnet_backup_failures_total[30m]) > 2
        labels: { severity: warning }
        annotations:
          summary: Backups keep failing, or --backup-to is not set. Linnet's log says why one failed.

      - alert: LinnetDiskFilling
        expr: linnet_disk_available_bytes < 0.1 * linnet_disk_size_bytes
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The disk that holds the data folder is over 90% full.

      - alert: LinnetWebhookPaused
        expr: linnet_webhooks_paused > 0
        labels: { severity: warning }
        annotations:
          summary: A webhook was paused, and linnet webhooks list says why. Its events wait for up to 7 days.
