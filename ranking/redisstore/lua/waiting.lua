-- Lists a part of the inbox.
-- KEYS: 1 inbox. ARGV: 1 cursor.
-- Result: {its day, next cursor, members...}.
local day = redis.call('HGET', KEYS[1], '!')
if not day then return redis.error_reply('CLOSED by viewrank') end
local part = redis.call('HSCAN', KEYS[1], ARGV[1], 'COUNT', 1000)
local result = {day, part[1]}
for i = 1, #part[2], 2 do
  if part[2][i] ~= '!' then result[#result + 1] = part[2][i] end
end
return result
