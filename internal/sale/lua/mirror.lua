-- Opens every script. KEYS: 1 the sale's hash, 2 its stream.
--
-- One hash holds the terms, the counts and the readers, so that no eviction can part them:
--   terms                       the sale as JSON
--   stock, starts, ends, closed what scripts need of it; times are Unix microseconds, or ''
--   sold                        it holds SQL's orders 1 to sold
--   reserved                    how many reservations it holds
--   ready                       set once it has caught up with SQL
--   r:<subject>                 '<ticket> <time>' for an order, '<ticket> <time> <entry>' for a reservation
local sale, stream, group = KEYS[1], KEYS[2], 'orders'

local function drop() redis.call('UNLINK', sale, stream) end

local reserved = tonumber(redis.call('HGET', sale, 'reserved'))
-- What is left after an eviction cannot be trusted.
if not reserved or redis.call('XLEN', stream) < reserved then
  drop()
  reserved = nil
end

-- Returns the ticket of what a reader holds and, if that is a reservation, its entry.
local function holding(subject)
  local held = redis.call('HGET', sale, 'r:' .. subject) or ''
  return string.match(held, '^%d+'), string.match(held, '^%d+ %d+ (.+)$')
end

local function acknowledge(entry)
  redis.call('XACK', stream, group, entry)
  redis.call('XDEL', stream, entry)
end

-- Deletes an empty stream, and with it the group's list of consumers. Returns the entries left.
local function trim()
  local entries = redis.call('XLEN', stream)
  if entries == 0 then redis.call('UNLINK', stream) end
  return entries
end
