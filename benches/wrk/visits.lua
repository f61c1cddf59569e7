-- Visits link-1 to link-N. Arguments: N even|once|zipf SEED direct|forwarded.
-- By Zipf's law, the one of rank r has a weight of 1 / r.
dofile("benches/wrk/report.lua")

function init(arguments)
  local links = tonumber(arguments[1])
  math.randomseed(tonumber(arguments[3]))
  local before, after = wrk.format("GET", "/link-RANK"):match("(.*)RANK(.*)")
  local function ending() return after end
  if arguments[4] == "forwarded" then
    local endings = {}
    for index = 1, 100000 do
      local address = ("%d.%d.%d.1"):format(math.random(223), math.random(255), math.random(255))
      endings[index] = after:sub(1, -3) .. "X-Forwarded-For: " .. address .. "\r\n\r\n"
    end
    function ending() return endings[math.random(#endings)] end
  end
  if links == 1 then
    -- Without a request function, wrk sends this and runs no Lua.
    wrk.path = "/link-1"
    return
  end
  if arguments[2] == "even" then
    function request() return before .. math.random(links) .. after end
    return
  end

  if arguments[2] == "once" then
    -- A prime step meets every link once, in no order of their codes or their ages.
    -- wrk calls for one request that it does not send.
    local asked = -1
    function request()
      asked = asked + 1
      -- Without the pause, this thread could get the signal, and wrk's own would sleep on.
      if asked == links then io.popen("sleep 0.02; kill -INT $PPID"):close() end
      return before .. (asked * 611953 % links + 1) .. after
    end
    return
  end

  local sums, total = {}, 0
  for rank = 1, links do
    total = total + 1 / rank
    sums[rank] = total
  end
  function request()
    local draw, low, high = math.random() * total, 1, links
    while low < high do
      local middle = math.floor((low + high) / 2)
      if sums[middle] < draw then low = middle + 1 else high = middle end
    end
    return before .. low .. ending()
  end
end
