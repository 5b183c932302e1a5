# No image is published. Build the Dockerfile, and push the result to your own registry.
image:
  repository: rollcall
  # The chart's appVersion, if empty.
  tag: ''
  pullPolicy: IfNotPresent
imagePullSecrets: []

# Each names a key of a Secret that you make. The chart holds no secret, and runs neither Postgres nor Redis.
secrets:
  databaseUrl: { name: rollcall, key: DATABASE_URL }
  adminToken: { name: rollcall, key: ROLLCALL_ADMIN_TOKEN }
  # With no name, the queue lives in Postgres.
  redisUrl: { name: '', key: REDIS_URL }

# open, read-only or private. With open, whoever reaches the api can have it crawl the allowed networks.
access: read-only
# The CIDRs that may be crawled besides public addresses. A kubernetes source needs the cluster's range for Services,
# and that for pods if a Service is headless.
allowNetworks: []
# The address that callers use. That of the ingress, if empty.
publicUrl: ''
clusterDomain: cluster.local

# Any other setting of docs/reference/settings.md that is no secret, such as ROLLCALL_LOG_LEVEL: debug.
settings: {}
# For secret settings and the policy's variables, such as: [{ secretRef: { name: rollcall-oidc } }]
envFrom: []
# The content of the policy file, such as: { rules: [{ prefix: https://gateway.corp.example, robots: ignore }] }
policy: {}
# For every pod: the files that the policy names, or an authority for NODE_EXTRA_CA_CERTS.
extraVolumes: []
extraVolumeMounts: []

# Lets the workers list and watch Services, for a kubernetes source.
discovery:
  enabled: true
  # If any are named, the right is given only there, and the source must name them too.
  namespaces: []

# One volume for the sentence encoders, so that they are downloaded once. There is none if ROLLCALL_EMBEDDING_MODEL is off.
models:
  # ReadWriteOnce works on any cluster, and keeps all pods on one node. ReadWriteMany lets them spread.
  accessMode: ReadWriteOnce
  # The cluster's default, if empty.
  storageClass: ''
  size: 2Gi
  # A claim of your own, in place of the chart's. Set accessMode to what it has.
  existingClaim: ''

api:
  replicas: 1
  autoscaling: { enabled: false, minReplicas: 2, maxReplicas: 5, cpuPercent: 75 }
  # Each replica holds the whole search index.
  resources:
    requests: { cpu: 250m, memory: 768Mi }
    limits: { memory: 2Gi }

worker:
  replicas: 1
  autoscaling: { enabled: false, minReplicas: 1, maxReplicas: 5, cpuPercent: 75 }
  resources:
    requests: { cpu: 250m, memory: 512Mi }
    limits: { memory: 2Gi }

service:
  type: ClusterIP
  port: 80
  annotations: {}

# Behind an ingress, put its pods' range in the setting ROLLCALL_TRUSTED_PROXIES, or all callers count as one.
ingress:
  enabled: false
  host: ''
  className: ''
  # With a name, the host is served over https.
  tlsSecretName: ''
  annotations: {}

serviceAccount:
  annotations: {}

podAnnotations: {}
podLabels: {}
# On OpenShift, which picks these ids itself, set each to null.
podSecurityContext:
  runAsUser: 1000
  runAsGroup: 1000
  fsGroup: 1000
nodeSelector: {}
tolerations: []
affinity: {}
topologySpreadConstraints: []
