-- Opens the scripts that work on all boards of one day.
-- KEYS: 1 meta, 2 open, 3 sealed, 4-7 the day, week, month and year, 8 all time, 9 inbox.
-- ARGV: 1 epoch, then for each calendar board its first day and its life in ms (0: over).
local meta, open, sealed, totals, inbox = KEYS[1], KEYS[2], KEYS[3], KEYS[8], KEYS[9]
local epoch = ARGV[1]
local sentinel = '!' .. epoch
local COMPLETE, LOADING = '-1', '-2'

local function refuse(why) return redis.error_reply((why or 'CLOSED') .. ' by viewrank') end

local function condition(i) return redis.call('ZSCORE', KEYS[3 + i], sentinel) end

-- Starts board i afresh.
local function create(i, how)
  redis.call('UNLINK', KEYS[3 + i])
  redis.call('ZADD', KEYS[3 + i], how, sentinel)
  if i < 5 then redis.call('PEXPIRE', KEYS[3 + i], ARGV[2 * i + 1]) end
end

-- The field "latest<i>" of meta is the first day of the newest board of that
-- period. A board after it is missing because it is empty, not because it is lost.
local function upcoming(i, latest) return latest and tonumber(ARGV[2 * i]) > tonumber(latest) end

local function begin_period(i, how)
  create(i, how)
  redis.call('HSET', meta, 'latest' .. i, ARGV[2 * i])
end

