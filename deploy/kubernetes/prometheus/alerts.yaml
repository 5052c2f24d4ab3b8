apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: gradestream
spec:
  groups:
    - name: gradestream
      rules:
        - alert: GradestreamJudgeErrors
          expr: sum by (namespace) (increase(gradestream_verdicts_total{verdict="JE"}[15m])) > 0
          labels: {severity: warning}
          annotations: {summary: Cases were given up as JE.}
        - alert: GradestreamTasksFailing
          expr: sum by (namespace, lane, outcome) (increase(gradestream_tasks_total{outcome=~"failed|unreadable|postponed"}[10m])) > 0
          for: 15m
          labels: {severity: warning}
          annotations: {summary: "Tasks in lane {{ $labels.lane }} keep ending as {{ $labels.outcome }}."}
        - alert: GradestreamLanesLeft
          expr: gradestream_lanes_left > 0
          for: 5m
          labels: {severity: warning}
          annotations: {summary: "Worker {{ $labels.pod }} has left lanes because its host fails a test."}
        - alert: GradestreamRedeliveries
          expr: >-
            sum by (namespace) (rate(gradestream_redeliveries_total[10m]))
            / sum by (namespace) (rate(gradestream_tasks_total[10m])) > 0.1
          for: 15m
          labels: {severity: warning}
          annotations: {summary: More than a tenth of deliveries are repeats.}
        - alert: GradestreamLaneStalled
          expr: >-
            max by (namespace, lane) (gradestream_backlog_tasks{state="waiting"}) > 0
            unless sum by (namespace, lane) (increase(gradestream_tasks_total{outcome="done"}[10m])) > 0
          for: 20m
          labels: {severity: critical}
          annotations: {summary: "Tasks wait in lane {{ $labels.lane }} and none is finished."}
        - alert: GradestreamBrokerFull
          expr: sum by (namespace) (gradestream_results_held_back) > 0
          for: 2m
          labels: {severity: critical}
          annotations: {summary: The broker has no room for results.}
        - alert: GradestreamBrokerUnreachable
          expr: gradestream_broker_connected == 0
          for: 5m
          labels: {severity: critical}
          annotations: {summary: "Worker {{ $labels.pod }} cannot reach the broker."}
        # The rest read kube-state-metrics, the kubelet and KEDA, and so work with no worker running.
        - alert: GradestreamNoWorkers
          expr: >-
            kube_deployment_spec_replicas{deployment="gradestream-worker"} > 0
            and on (namespace, deployment) kube_deployment_status_replicas_available == 0
          for: 10m
          labels: {severity: critical}
          annotations: {summary: Workers are wanted and none is ready.}
        - alert: GradestreamBrokerDegraded
          expr: kube_statefulset_status_replicas_ready{statefulset="gradestream-nats"} < 3
          for: 10m
          labels: {severity: warning}
          annotations: {summary: "Only {{ $value }} of 3 NATS servers are ready."}
        - alert: GradestreamDiskFilling
          expr: >-
            kubelet_volume_stats_used_bytes{persistentvolumeclaim=~"data-gradestream-nats-.+"}
            / kubelet_volume_stats_capacity_bytes > 0.75
          for: 10m
          labels: {severity: warning}
          annotations: {summary: "Volume {{ $labels.persistentvolumeclaim }} is three quarters full."}
        - alert: GradestreamScalerFailing
          expr: sum(rate(keda_scaler_detail_errors_total{scaledObject="gradestream-worker"}[5m])) > 0
          for: 15m
          labels: {severity: warning}
          annotations: {summary: KEDA cannot read the backlog.}
