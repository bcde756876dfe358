-- Finds the scores that differ from what the snapshot and the buffer make them.
-- Result: {period from 0, member, score, expected score, ...}; both with the inbox, as readers see them.
local result = {}
local site = redis.call('HMGET', meta, 'offset', 'counted')
if ARGV[16] == '0' and site[1] and tonumber(site[1]) ~= offset then result = {4, 'a0', site[1] + site[2], offset + site[2]} end
local waiting = redis.call('HMGET', inbox, '!', unpack(members))
local day = tonumber(waiting[1] or '0')
for i = 1, #members > 0 and 5 or 0 do
  local whole = condition(i) == COMPLETE
  local actual = whole and redis.call('ZMSCORE', KEYS[3 + i], unpack(members)) or {}
  local awaits = i == 5 or day >= tonumber(ARGV[2 * i]) and day <= tonumber(ARGV[10 + i])
  for p, member in ipairs(members) do
    if tonumber(actual[p] or '0') ~= tonumber(scores[i][p]) then
      local more = awaits and waiting_in(waiting[p + 1]) or 0
      for _, value in ipairs({i - 1, member, (actual[p] or 0) + more, scores[i][p] + more}) do
        result[#result + 1] = value
      end
    end
  end
end
return result
