-- Reads a part of the sealed batch.
-- KEYS: 1 meta, 2 sealed. ARGV: 1 token, 2 cursor.
-- Result: {field, views, ..., next cursor}; OVERTAKEN if that batch is no longer sealed.
local m = redis.call('HMGET', KEYS[1], 'token', 'sealed_days')
if m[1] ~= ARGV[1] or not m[2] then return redis.error_reply('OVERTAKEN by viewrank') end
local part = redis.call('HSCAN', KEYS[2], ARGV[2], 'COUNT', 1000)
table.insert(part[2], part[1])
return part[2]
