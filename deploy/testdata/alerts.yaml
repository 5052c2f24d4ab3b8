# For `promtool test rules`. Every alert fires for the namespace "sick", and none for "well".
rule_files: [rules.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'gradestream_verdicts_total{namespace="sick", verdict="JE"}', values: 0+1x40}
      - {series: 'gradestream_verdicts_total{namespace="well", verdict="WA"}', values: 0+1x40}
      - {series: 'gradestream_tasks_total{namespace="sick", lane="c", outcome="failed"}', values: 0+1x40}
      - {series: 'gradestream_tasks_total{namespace="well", lane="c", outcome="done"}', values: 0+100x40}
      - {series: 'gradestream_redeliveries_total{namespace="sick", lane="c"}', values: 0+1x40}
      - {series: 'gradestream_redeliveries_total{namespace="well", lane="c"}', values: 0+1x40}
      - {series: 'gradestream_backlog_tasks{namespace="sick", class="large", lane="c", state="waiting"}', values: 9+0x40}
      - {series: 'gradestream_backlog_tasks{namespace="well", class="large", lane="c", state="waiting"}', values: 9+0x40}
      - {series: 'gradestream_results_held_back{namespace="sick"}', values: 1+0x40}
      - {series: 'gradestream_results_held_back{namespace="well"}', values: 0+0x40}
      - {series: 'gradestream_broker_connected{namespace="sick"}', values: 0+0x40}
      - {series: 'gradestream_broker_connected{namespace="well"}', values: 1+0x40}
      - {series: 'kube_deployment_spec_replicas{namespace="sick", deployment="gradestream-worker"}', values: 2+0x40}
      - {series: 'kube_deployment_spec_replicas{namespace="well", deployment="gradestream-worker"}', values: 0+0x40}
      - {series: 'kube_deployment_status_replicas_available{namespace="sick", deployment="gradestream-worker"}', values: 0+0x40}
      - {series: 'kube_deployment_status_replicas_available{namespace="well", deployment="gradestream-worker"}', values: 0+0x40}
      - {series: 'kube_statefulset_status_replicas_ready{namespace="sick", statefulset="gradestream-nats"}', values: 2+0x40}
      - {series: 'kube_statefulset_status_replicas_ready{namespace="well", statefulset="gradestream-nats"}', values: 3+0x40}
      - {series: 'kubelet_volume_stats_used_bytes{namespace="sick", persistentvolumeclaim="data-gradestream-nats-0"}', values: 8+0x40}
      - {series: 'kubelet_volume_stats_used_bytes{namespace="well", persistentvolumeclaim="data-gradestream-nats-0"}', values: 7+0x40}
      - {series: 'kubelet_volume_stats_capacity_bytes{namespace="sick", persistentvolumeclaim="data-gradestream-nats-0"}', values: 10+0x40}
      - {series: 'kubelet_volume_stats_capacity_bytes{namespace="well", persistentvolumeclaim="data-gradestream-nats-0"}', values: 10+0x40}
      - {series: 'keda_scaler_detail_errors_total{scaledObject="gradestream-worker"}', values: 0+1x40}
    promql_expr_test:
      - expr: count by (namespace) (ALERTS{alertstate="firing"})
        eval_time: 35m
        exp_samples:
          - {labels: '{namespace="sick"}', value: 9}
          # KEDA's metrics carry KEDA's namespace, so its alert has none.
          - {labels: '{}', value: 1}
