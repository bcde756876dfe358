-- Opens the scripts that read one board, and refuses unless it is whole.
-- KEYS: 1 meta, 2 the board, 3 inbox, 4 the all-time board.
-- ARGV: 1 site, 2 the field of meta with the newest board of its period, 3 its first day, 4 its last.
local board, inbox = KEYS[2], KEYS[3]
local m = redis.call('HMGET', KEYS[1], 'site', 'epoch', 'catalog', ARGV[2], 'offset', 'counted')
local catalog, day = m[3], redis.call('HGET', inbox, '!')
local empty = m[4] and ARGV[3] + 0 > m[4] + 0
if m[1] ~= ARGV[1] or not catalog or not m[5] or not day or not (empty or redis.call('ZSCORE', board, '!' .. m[2]) == '-1') then
  return redis.error_reply('CLOSED by viewrank')
end
-- Whether views in the inbox belong on this board.
local awaits = day + 0 >= ARGV[3] + 0 and day + 0 <= ARGV[4] + 0

