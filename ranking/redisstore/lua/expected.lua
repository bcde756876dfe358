-- Follows boards.lua in the scripts that take a snapshot of SQL.
-- ARGV: 10 the snapshot's batch, 11-14 the last day of each calendar board, 15-18 the script's own,
--       19 its version, 20 its total, then six per post: its member and its stored score on each board.
-- Sets members, and scores[board][post]: the stored score plus the buffered views that the snapshot lacks.
-- Sets offset, which is nil before the first load, to what the snapshot makes that field of meta.
local m = redis.call('HMGET', meta, 'epoch', 'batch', 'open_days', 'sealed_days', 'load', 'load_after', 'catalog',
  'version', 'sealed_from', 'sealed_to')
local stored, batch = tonumber(ARGV[10]), tonumber(m[2] or '0')
if m[1] ~= epoch or stored > batch then return refuse() end
if stored < (m[4] and batch - 1 or batch) or tonumber(ARGV[19]) < tonumber(m[8] or '0') then return refuse('OVERTAKEN') end
local offset = m[8] and ARGV[20] - (stored < batch and m[9] or m[10])

local members, scores = {}, {{}, {}, {}, {}, {}}
for a = 21, #ARGV, 6 do
  members[#members + 1] = ARGV[a]
  for i = 1, 5 do scores[i][#members] = ARGV[a + i] end
end

local function add_buffered(key, days)
  if not days or #members == 0 then return true end
  for day in string.gmatch(days, '%d+') do
    local fields = {}
    for p, member in ipairs(members) do fields[p] = day .. ':' .. member end
    local amounts = redis.call('HMGET', key, unpack(fields))
    for i = 1, 5 do
      if i == 5 or tonumber(day) >= tonumber(ARGV[2 * i]) and tonumber(day) <= tonumber(ARGV[10 + i]) then
        for p = 1, #members do
          if amounts[p] then scores[i][p] = string.format('%d', tonumber(scores[i][p]) + tonumber(amounts[p])) end
        end
      end
    end
  end
  return redis.call('EXISTS', key) == 1
end
if not (add_buffered(open, m[3]) and add_buffered(sealed, stored < batch and m[4])) then return refuse() end

