-- Opens the scripts that read one board, and refuses unless it is whole.
-- KEYS: 1 meta, 2 the board.
-- ARGV: 1 site, 2 the field of meta with the newest board of its period, 3 its first day.
local board = KEYS[2]
local m = redis.call('HMGET', KEYS[1], 'site', 'epoch', 'catalog', ARGV[2])
local catalog = m[3]
local empty = m[4] and tonumber(ARGV[3]) > tonumber(m[4])
if m[1] ~= ARGV[1] or not catalog or not (empty or redis.call('ZSCORE', board, '!' .. m[2]) == '-1') then
  return redis.error_reply('CLOSED by viewrank')
end

