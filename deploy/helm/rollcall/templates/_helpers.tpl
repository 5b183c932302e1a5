{{/* Short enough to take a suffix within the 63 characters of a DNS label. */}}
{{- define "rollcall.name" -}}
{{- contains "rollcall" .Release.Name | ternary .Release.Name (printf "%s-rollcall" .Release.Name) | trunc 55 | trimSuffix "-" -}}
{{- end }}

{{- define "rollcall.selector" -}}
app.kubernetes.io/name: rollcall
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "rollcall.labels" -}}
{{ include "rollcall.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* Not empty if the pods need the volume for models. */}}
{{- define "rollcall.hasModels" -}}
{{- if not (has (get .Values.settings "ROLLCALL_EMBEDDING_MODEL" | toString | lower) (list "off" "false")) }}true{{ end -}}
{{- end }}

{{- define "rollcall.publicUrl" -}}
{{- $ingress := .Values.ingress -}}
{{- if .Values.publicUrl -}}
{{ .Values.publicUrl }}
{{- else if $ingress.enabled -}}
{{ empty $ingress.tlsSecretName | ternary "http" "https" }}://{{ $ingress.host }}
{{- end -}}
{{- end }}

{{/* The environment of both roles. */}}
{{- define "rollcall.env" -}}
{{- $service := printf "%s.%s" (include "rollcall.name" .) .Release.Namespace -}}
{{- $hostNames := list $service (printf "%s.svc" $service) (printf "%s.svc.%s" $service .Values.clusterDomain)
  (.Values.ingress.enabled | ternary .Values.ingress.host "") (get .Values.settings "ROLLCALL_HOST_NAMES") -}}
{{- $secrets := dict "DATABASE_URL" "databaseUrl" "ROLLCALL_ADMIN_TOKEN" "adminToken" "REDIS_URL" "redisUrl" -}}
{{- $own := dict
  "PORT" "3000"
  "ROLLCALL_HOST" "0.0.0.0"
  "ROLLCALL_DATA_DIR" "/data"
  "ROLLCALL_HEARTBEAT_FILE" "/tmp/heartbeat"
  "ROLLCALL_ACCESS" .Values.access
  "ROLLCALL_ALLOW_NETWORKS" (join "," .Values.allowNetworks)
  "ROLLCALL_CLUSTER_DOMAIN" .Values.clusterDomain
  "ROLLCALL_PUBLIC_URL" (include "rollcall.publicUrl" .)
  "ROLLCALL_POLICY_FILE" (empty .Values.policy | ternary "" "/etc/rollcall/policy/policy.yaml") -}}
{{- range $name, $_ := .Values.settings }}
  {{- if hasKey $secrets $name }}
    {{- fail (printf "settings.%s is a secret. Put it in a Secret, and name that in secrets.%s." $name (get $secrets $name)) }}
  {{- else if has $name (list "HF_TOKEN" "ROLLCALL_OIDC_CLIENT_SECRET") }}
    {{- fail (printf "settings.%s is a secret. Put it in a Secret, and name that in envFrom." $name) }}
  {{- else if hasKey $own $name }}
    {{- fail (printf "settings.%s is set by the chart. See access, allowNetworks, clusterDomain, publicUrl, policy and service in values.yaml." $name) }}
  {{- end }}
{{- end }}
{{- range $name, $value := merge (dict "ROLLCALL_HOST_NAMES" (compact $hostNames | join ",")) $own .Values.settings }}
{{- /* Helm would write a large number as 1e+06, and reads an unquoted off as false. */}}
{{- with kindIs "string" $value | ternary $value (toJson $value | replace "false" "off") }}
- name: {{ $name }}
  value: {{ quote . }}
{{- end }}
{{- end }}
{{- range $name, $key := $secrets }}
{{- $reference := get $.Values.secrets $key }}
{{- if and $reference $reference.name }}
- name: {{ $name }}
  valueFrom:
    secretKeyRef: {{ toJson $reference }}
{{- end }}
{{- end }}
{{- end }}

{{/* A ReadWriteOnce volume is on one node at a time, so pods that were sent elsewhere would never start. */}}
{{- define "rollcall.affinity" -}}
{{- $affinity := deepCopy .Values.affinity -}}
{{- if and (include "rollcall.hasModels" .) (eq .Values.models.accessMode "ReadWriteOnce") -}}
  {{- $key := "requiredDuringSchedulingIgnoredDuringExecution" -}}
  {{- $together := dict "topologyKey" "kubernetes.io/hostname" "labelSelector" (dict "matchLabels" (include "rollcall.selector" . | fromYaml)) -}}
  {{- $terms := append (dig "podAffinity" $key list $affinity) $together -}}
  {{- $affinity = mergeOverwrite $affinity (dict "podAffinity" (dict $key $terms)) -}}
{{- end -}}
{{ toYaml $affinity }}
{{- end }}
