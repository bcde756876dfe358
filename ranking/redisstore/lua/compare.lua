-- Finds the scores that differ from what the snapshot and the buffer make them.
-- Result: {period from 0, member, score, expected score, ...}.
local result = {}
for i = 1, #members > 0 and 5 or 0 do
  local whole = condition(i) == COMPLETE
  local actual = whole and redis.call('ZMSCORE', KEYS[3 + i], unpack(members)) or {}
  for p, member in ipairs(members) do
    if tonumber(actual[p] or '0') ~= tonumber(scores[i][p]) then
      for _, value in ipairs({tostring(i - 1), member, actual[p] or '0', scores[i][p]}) do
        result[#result + 1] = value
      end
    end
  end
end
return result
