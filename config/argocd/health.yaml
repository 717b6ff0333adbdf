# A patch that adds health checks to Argo CD's ConfigMap. See docs/guides/gitops.md.
# They use no string function, since Argo CD leaves that library closed.
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
data:
  resource.customizations.health.putless.dev_ARMResource: |
    local status = obj.status or {}
    local conditions = {}
    for _, condition in ipairs(status.conditions or {}) do
      conditions[condition.type] = condition
    end

    local function holds(name)
      return conditions[name] ~= nil and conditions[name].status == "True"
    end

    local function health(verdict, condition)
      return { status = verdict, message = condition.reason .. ": " .. condition.message }
    end

    local ready = conditions.Ready
    if obj.metadata.deletionTimestamp ~= nil then
      local message = "The object is being deleted"
      if ready ~= nil and ready.observedGeneration == obj.metadata.generation then
        message = message .. ". " .. ready.reason .. ": " .. ready.message
      end
      return { status = "Progressing", message = message }
    end
    if ready == nil or status.observedGeneration ~= obj.metadata.generation then
      return { status = "Progressing", message = "Waiting for putless to see this generation" }
    end
    if holds("Stalled") then
      return health("Degraded", conditions.Stalled)
    end
    if holds("Ready") then
      -- A drift that is only reported leaves the resource in use, so it must not hold up later sync waves.
      return health("Healthy", holds("Drifted") and conditions.Drifted or ready)
    end
    if ready.reason == "Paused" or ready.reason == "Reported" then
      return health("Suspended", ready)
    end
    return health("Progressing", ready)
  resource.customizations.health.putless.dev_Baseline: |
    -- A Baseline is the proxy's record and asks for nothing, so there is nothing to wait for and nothing that can fail.
    local status = obj.status or {}
    if status.drifted then
      local paths = (status.lastDrift or {}).paths or {}
      return { status = "Healthy", message = "Changed outside, and not repaired: " .. table.concat(paths, ", ") }
    end
    return { status = "Healthy", message = "No drift is waiting for a repair" }
