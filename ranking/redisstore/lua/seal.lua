-- Seals the open views as the next batch, unless a batch is still sealed.
-- KEYS: 1 meta, 2 open, 3 sealed. ARGV: 1 epoch, 2 a new token.
-- Result: {batch, token, time of its last view, number of fields}, or {} if nothing is buffered.
local m = redis.call('HMGET', KEYS[1], 'epoch', 'sealed_days', 'open_days', 'open_at', 'sealed_to', 'raised')
if m[1] ~= ARGV[1] then return redis.error_reply('CLOSED by viewrank') end
if not m[2] then
  if not m[3] then return {} end
  if redis.call('EXISTS', KEYS[2]) == 0 then return redis.error_reply('CLOSED by viewrank') end
  -- Renaming first is allowed when memory is full, and lets the script go on writing.
  redis.call('RENAME', KEYS[2], KEYS[3])
  redis.call('HINCRBY', KEYS[1], 'batch', 1)
  redis.call('HSET', KEYS[1], 'token', ARGV[2], 'sealed_days', m[3], 'sealed_at', m[4],
    'sealed_from', m[5] or '0', 'sealed_to', m[6] or '0')
  redis.call('HDEL', KEYS[1], 'open_days')
end
local batch = redis.call('HMGET', KEYS[1], 'batch', 'token', 'sealed_at')
batch[4] = redis.call('HLEN', KEYS[3])
return batch
