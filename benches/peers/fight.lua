-- `luajit fight.lua TRIALS` plays `fight()` of fight.pow so many times, and prints its mean length.
local random, floor = math.random, math.floor
local LIFE, CAP = 200, 30

local function after_dodge(rolled)
  return random(20) >= 12 and floor(rolled / 2) or rolled
end

-- A tracing compiler does badly on short inner loops, so dice are added up in full.
local function two_d10()
  return random(10) + random(10)
end

local function length()
  local life, starfall, shrapnel, jab = LIFE, true, true, true
  for round = 1, CAP do
    shrapnel = shrapnel or random(6) >= 5
    jab = jab or random(6) >= 4
    starfall = starfall or random(20) >= 19
    local damage
    if starfall then
      starfall, damage = false, after_dodge(two_d10() + two_d10() + two_d10() + two_d10() + two_d10())
    elseif shrapnel then
      shrapnel, damage = false, after_dodge(random(8) + random(8) + random(8) + random(8))
    elseif jab then
      jab, damage = false, after_dodge(two_d10())
    else
      damage = random(8) + 3
    end
    life = life - damage
    if life <= 0 then
      return round
    end
  end
  return CAP + 1
end

local trials, total = assert(tonumber(arg[1]), "how many trials?"), 0
for _ = 1, trials do
  total = total + length()
end
print(total / trials)
