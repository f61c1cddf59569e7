-- Makes a new link with each request. Arguments: PATH HEADER BODY PREFIX, with CODE in the body.
dofile("benches/wrk/report.lua")

function init(arguments)
  local path, header, body, prefix = unpack(arguments)
  local name, value = header:match("(.-): *(.*)")
  wrk.headers[name], wrk.headers["Content-Type"] = value, "application/json"
  local made = 0
  function request()
    made = made + 1
    return wrk.format("POST", path, nil, (body:gsub("CODE", prefix .. "-" .. made)))
  end
end
