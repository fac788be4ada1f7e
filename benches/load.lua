-- For wrk: sends the lines of a file in random order, and counts the replies that do not match a pattern.
-- luacheck: globals wrk setup init request response done wrong
local requests, expected, thread = {}, nil, nil
wrong = 0

function setup(created) thread = created end

function init(arguments)
  expected = arguments[2]
  local headers = { ["Content-Type"] = "application/json", Authorization = arguments[3] and "Bearer " .. arguments[3] }
  for line in io.lines(arguments[1]) do
    requests[#requests + 1] = line:sub(1, 1) == "/" and wrk.format("GET", line)
      or wrk.format("POST", nil, headers, line)
  end
end

function request() return requests[math.random(#requests)] end

function response(status, headers, body)
  local text = status == 302 and headers["location"] or body
  if status >= 400 or text:find('"errors"', 1, true) or not text:find(expected) then wrong = wrong + 1 end
end

function done(summary)
  local errors = summary.errors
  local missing = errors.connect + errors.read + errors.write + errors.timeout
  print(string.format("RESULT %d %d %d", summary.requests, summary.duration, thread:get("wrong") + missing))
end
