{{- $name := include "rollcall.name" . }}
{{- $hasModels := include "rollcall.hasModels" . }}
{{- range $role := list "api" "worker" }}
{{- $own := get $.Values $role }}
{{- with $ }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}-{{ $role }}
  labels: {{- include "rollcall.labels" . | nindent 4 }}
spec:
  {{- if not $own.autoscaling.enabled }}
  replicas: {{ $own.replicas }}
  {{- end }}
  selector:
    matchLabels: {{- include "rollcall.selector" . | nindent 6 }}
      app.kubernetes.io/component: {{ $role }}
  template:
    metadata:
      {{- $labels := set (include "rollcall.labels" . | fromYaml) "app.kubernetes.io/component" $role }}
      labels: {{- merge $labels (.Values.podLabels | default dict) | toYaml | nindent 8 }}
      annotations:
        # The policy is read at start, so a change must replace the pods.
        checksum/policy: {{ toJson .Values.policy | sha256sum | quote }}
        {{- with .Values.podAnnotations }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      serviceAccountName: {{ $name }}
      # Only workers read sources.
      automountServiceAccountToken: {{ and .Values.discovery.enabled (eq $role "worker") }}
      enableServiceLinks: false
      securityContext:
        {{- $fixed := dict "runAsNonRoot" true "seccompProfile" (dict "type" "RuntimeDefault") "fsGroupChangePolicy" "OnRootMismatch" }}
        {{- merge $fixed (.Values.podSecurityContext | default dict) | toYaml | nindent 8 }}
      affinity: {{- include "rollcall.affinity" . | nindent 8 }}
      {{- range $key, $value := pick .Values "imagePullSecrets" "nodeSelector" "tolerations" "topologySpreadConstraints" }}
      {{- with $value }}
      {{ $key }}: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- end }}
      containers:
        - name: {{ $role }}
          image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          command: [rollcall]
          args: [serve, --role, {{ $role }}]
          env: {{- include "rollcall.env" . | trim | nindent 12 }}
          {{- with .Values.envFrom }}
          envFrom: {{- toYaml . | nindent 12 }}
          {{- end }}
          resources: {{- toYaml $own.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          {{- if eq $role "api" }}
          ports:
            - { name: http, containerPort: 3000 }
          # The first pod of a release migrates the database before it listens, and the others wait for it.
          startupProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 900
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          # Not /readyz: all replicas lose Postgres or Redis together, and they can still search.
          readinessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          # Requests keep coming until every proxy has heard that the pod is going.
          lifecycle:
            preStop:
              exec: { command: [sleep, '5'] }
          {{- else }}
          # A worker puts this file back every second, so rm fails only if it has not run since the last probe.
          startupProbe:
            exec: { command: [rm, /tmp/heartbeat] }
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 900
          livenessProbe:
            exec: { command: [rm, /tmp/heartbeat] }
            timeoutSeconds: 5
            failureThreshold: 6
          {{- end }}
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
            - { name: data, mountPath: /data }
            {{- if $hasModels }}
            - { name: models, mountPath: /data/models }
            {{- end }}
            {{- if .Values.policy }}
            - { name: policy, mountPath: /etc/rollcall/policy, readOnly: true }
            {{- end }}
            {{- with .Values.extraVolumeMounts }}{{ toYaml . | nindent 12 }}{{ end }}
      volumes:
        - { name: tmp, emptyDir: {} }
        - { name: data, emptyDir: {} }
        {{- if $hasModels }}
        - name: models
          persistentVolumeClaim:
            claimName: {{ .Values.models.existingClaim | default (printf "%s-models" $name) | quote }}
        {{- end }}
        {{- if .Values.policy }}
        - name: policy
          configMap:
            name: {{ $name }}-policy
        {{- end }}
        {{- with .Values.extraVolumes }}{{ toYaml . | nindent 8 }}{{ end }}
{{- end }}
{{- end }}
