-- For wrk: takes a limit and the requests, each `METHOD PATH [JSON]`, sends those in turn, and prints the figures as JSON.
local requests, sent, limit = {}, 0, 0

function init(arguments)
  limit = tonumber(arguments[1])
  for i = 2, #arguments do
    local method, path, body = arguments[i]:match("(%S+) (%S+) ?(.*)")
    requests[i - 1] = wrk.format(method, path, { ["Content-Type"] = "application/json" }, body ~= "" and body or nil)
  end
end

function request()
  sent = sent + 1
  if sent >= limit then wrk.thread:stop() end
  return requests[sent % #requests + 1]
end

function done(summary, latency)
  local errors = summary.errors
  print(string.format('{"per_s": %f, "p99_ms": %f, "errors": %d}', summary.requests / summary.duration * 1e6,
    latency:percentile(99) / 1000, errors.connect + errors.read + errors.write + errors.status + errors.timeout))
end
