-- Reports a new conversion with each request, for the links in turn. Arguments: HEADER PREFIX LINKS.
dofile("benches/wrk/report.lua")

function init(arguments)
  local header, prefix, links = unpack(arguments)
  local name, value = header:match("(.-): *(.*)")
  wrk.headers[name] = value
  local sent = 0
  function request()
    sent = sent + 1
    local kind = sent % 3 == 0 and '"sale", "value": 1990, "currency": "EUR"' or '"signup"'
    local body = '{"code": "link%d", "id": "%s-%d", "name": %s}'
    return wrk.format("POST", "/v1/conversions", nil, body:format(sent % links, prefix, sent, kind))
  end
end
