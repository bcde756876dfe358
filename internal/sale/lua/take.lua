-- Hands a consumer the entries that another has left idle, and then new ones.
-- An entry that stands for no reservation can never be stored, and is deleted.
-- KEYS: see mirror.lua. ARGV: 1 consumer, 2 idle milliseconds, 3 the most entries to take.
-- Result: the stream's length, how many were deleted, and each reservation's subject and hash value.
if not reserved or redis.call('XLEN', stream) == 0 then return {'0', '0'} end
redis.pcall('XGROUP', 'CREATE', stream, group, '0') -- fails if it exists

local entries = redis.call('XAUTOCLAIM', stream, group, ARGV[1], ARGV[2], '0', 'COUNT', ARGV[3])[2]
if #entries < tonumber(ARGV[3]) then
  local new = redis.call('XREADGROUP', 'GROUP', group, ARGV[1], 'COUNT', ARGV[3] - #entries, 'STREAMS', stream, '>')
  for _, entry in ipairs(new and new[1] and new[1][2] or {}) do entries[#entries + 1] = entry end
end

local result, deleted = {'', ''}, 0
for _, entry in ipairs(entries) do
  if entry then -- Redis 6.2 lists a deleted entry as nil
    local subject = entry[2][2]
    local _, id = holding(subject)
    if id == entry[1] then
      result[#result + 1] = subject
      result[#result + 1] = redis.call('HGET', sale, 'r:' .. subject)
    else
      acknowledge(entry[1])
      deleted = deleted + 1
    end
  end
end
result[1], result[2] = tostring(trim()), tostring(deleted)
return result
