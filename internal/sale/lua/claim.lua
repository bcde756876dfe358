-- Reserves an item for each claim whose reader holds nothing, while the sale is open and stock lasts.
-- KEYS: see mirror.lua. ARGV: for each request its subject, ticket and time. Ticket 0 only looks.
-- Result: empty if there is no mirror; else terms, ready, sold, reserved, the stream's length,
-- and for each request what its reader now holds, or ''.
if not reserved then return {} end
local terms, stock, starts, ends, closed, sold, ready =
  unpack(redis.call('HMGET', sale, 'terms', 'stock', 'starts', 'ends', 'closed', 'sold', 'ready'))
local free = ready and closed == '0' and stock - sold - reserved or 0
starts, ends = tonumber(starts), tonumber(ends)

local result, before = {terms, ready or '0', sold, '', ''}, reserved
for i = 1, #ARGV, 3 do
  local subject, ticket, at = ARGV[i], ARGV[i + 1], tonumber(ARGV[i + 2])
  local held = redis.call('HGET', sale, 'r:' .. subject)
  if not held and free > 0 and ticket ~= '0' and (not starts or at >= starts) and (not ends or at < ends) then
    held = ticket .. ' ' .. ARGV[i + 2] .. ' ' .. redis.call('XADD', stream, '*', 'subject', subject)
    redis.call('HSET', sale, 'r:' .. subject, held)
    free, reserved = free - 1, reserved + 1
  end
  result[#result + 1] = held or ''
end
if reserved > before then
  redis.call('HSET', sale, 'reserved', reserved)
  redis.call('PERSIST', sale) -- reservations must outlast any outage of SQL
end
result[4], result[5] = tostring(reserved), tostring(redis.call('XLEN', stream))
return result
