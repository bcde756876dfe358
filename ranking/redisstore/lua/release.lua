-- Drops the sealed batch once SQL has it, and the records of writers long gone.
-- KEYS: 1 meta, 2 sealed. ARGV: 1 token, 2 the time before which a silent writer is forgotten.
-- Result: 1.
if redis.call('HGET', KEYS[1], 'token') ~= ARGV[1] then return 1 end
redis.call('UNLINK', KEYS[2])
redis.call('HDEL', KEYS[1], 'sealed_days')

local part = redis.call('HSCAN', KEYS[1], redis.call('HGET', KEYS[1], 'sweep') or '0', 'MATCH', 'w:*', 'COUNT', 100)
redis.call('HSET', KEYS[1], 'sweep', part[1])
for i = 1, #part[2], 2 do
  if tonumber(string.match(part[2][i + 1], '^%d+')) <= tonumber(ARGV[2]) then
    redis.call('HDEL', KEYS[1], part[2][i])
    redis.call('HSET', KEYS[1], 'forgotten', ARGV[2])
  end
end
return 1
