-- Lists a part of the inbox.
-- KEYS: 1 inbox, 2 the all-time board. ARGV: 1 cursor.
-- Result: {its day, next cursor, member, its score, ...}.
local day = redis.call('HGET', KEYS[1], '!')
if not day then return redis.error_reply('CLOSED by viewrank') end
local part = redis.call('HSCAN', KEYS[1], ARGV[1], 'COUNT', 1000)
local result, members = {day, part[1]}, {}
for i = 1, #part[2], 2 do
  if part[2][i] ~= '!' then members[#members + 1] = part[2][i] end
end
for first = 1, #members, 1000 do
  for i, score in ipairs(redis.call('ZMSCORE', KEYS[2], unpack(members, first, math.min(first + 999, #members)))) do
    result[2 * (first + i) - 1], result[2 * (first + i)] = members[first + i - 1], score or 0
  end
end
return result
