-- Describes the buffer, and changes nothing. ARGV 1 is not used.
-- Result: {} if it is empty, else
--   {site, token, epoch, base, batch, catalog, loaded version, backlog, sealed, damaged, fresh, whole}.
local m = redis.call('HMGET', meta, 'latest1', 'latest2', 'latest3', 'latest4',
  'site', 'token', 'epoch', 'base', 'batch', 'catalog', 'loaded', 'open_days', 'sealed_days', 'until', 'offset')
if not m[7] then return {} end
sentinel = '!' .. m[7]

local whole = m[15] and not (m[14] and tonumber(ARGV[2]) > tonumber(m[14]))
for i = 1, 5 do
  whole = whole and (i < 5 and upcoming(i, m[i]) or condition(i) == COMPLETE)
end
local in_inbox, in_open, in_sealed = redis.call('HLEN', inbox), redis.call('HLEN', open), redis.call('HLEN', sealed)
local damaged = in_inbox == 0 or m[12] and in_open == 0 or m[13] and in_sealed == 0

local function flag(value) return value and '1' or '0' end
return {m[5], m[6], m[7], m[8], m[9], m[10] or '0', m[11] or '-1', math.max(in_inbox - 1, 0) + in_open + in_sealed,
  flag(m[13]), flag(damaged), flag(not m[11]), flag(whole)}
