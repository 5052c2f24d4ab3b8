apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: gradestream-worker
spec:
  scaleTargetRef: {name: gradestream-worker}
  minReplicaCount: 0
  maxReplicaCount: 20
  pollingInterval: 10
  cooldownPeriod: 300
  # One for each lane. The fullest decides: a worker for every lagThreshold tasks, waiting or running.
  triggers:
    - type: nats-jetstream
      metadata: &lane
        natsServerMonitoringEndpoint: gradestream-nats.gradestream.svc:8222
        account: GRADESTREAM
        lagThreshold: "8"
        stream: GRADESTREAM_TASKS_SMALL
        consumer: native
    - {type: nats-jetstream, metadata: {<<: *lane, stream: GRADESTREAM_TASKS_SMALL, consumer: c}}
    - {type: nats-jetstream, metadata: {<<: *lane, stream: GRADESTREAM_TASKS_SMALL, consumer: cpp}}
    - {type: nats-jetstream, metadata: {<<: *lane, stream: GRADESTREAM_TASKS_SMALL, consumer: java}}
    - {type: nats-jetstream, metadata: {<<: *lane, stream: GRADESTREAM_TASKS_SMALL, consumer: python}}
    - {type: nats-jetstream, metadata: {<<: *lane, stream: GRADESTREAM_TASKS_SMALL, consumer: go}}
    - {type: nats-jetstream, metadata: {<<: *lane, stream: GRADESTREAM_TASKS_MEDIUM, consumer: native}}
    - {type: nats-jetstream, metadata: {<<: *lane, stream: GRADESTREAM_TASKS_MEDIUM, consumer: c}}
    - {type: nats-jetstream, metadata: {<<: *lane, stream: GRADESTREAM_TASKS_MEDIUM, consumer: cpp}}
    - {type: nats-jetstream, metadata: {<<: *lane, stream: GRADESTREAM_TASKS_MEDIUM, consumer: java}}
    - {type: nats-jetstream, metadata: {<<: *lane, stream: GRADESTREAM_TASKS_MEDIUM, consumer: python}}
    - {type: nats-jetstream, metadata: {<<: *lane, stream: GRADESTREAM_TASKS_MEDIUM, consumer: go}}
    - {type: nats-jetstream, metadata: {<<: *lane, stream: GRADESTREAM_TASKS_LARGE, consumer: native}}
    - {type: nats-jetstream, metadata: {<<: *lane, stream: GRADESTREAM_TASKS_LARGE, consumer: c}}
    - {type: nats-jetstream, metadata: {<<: *lane, stream: GRADESTREAM_TASKS_LARGE, consumer: cpp}}
    - {type: nats-jetstream, metadata: {<<: *lane, stream: GRADESTREAM_TASKS_LARGE, consumer: java}}
    - {type: nats-jetstream, metadata: {<<: *lane, stream: GRADESTREAM_TASKS_LARGE, consumer: python}}
    - {type: nats-jetstream, metadata: {<<: *lane, stream: GRADESTREAM_TASKS_LARGE, consumer: go}}
