-- Lists a part of the inbox.
-- KEYS: 1 inbox. ARGV: 1 cursor.
-- Result: {its day, next cursor, member, ...}.
local day = redis.call('HGET', KEYS[1], '!')
if not day then return redis.error_reply('CLOSED by viewrank') end
local part = redis.call('HSCAN', KEYS[1], ARGV[1], 'COUNT', 250)
local result, fields = {day, part[1]}, part[2]
for i = 1, #fields, 2 do
  if fields[i] ~= '!' then result[#result + 1] = fields[i] end
end
return result
