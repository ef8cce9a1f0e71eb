# Writes one profile in several of the forms that Profile.print has.
using Profile

@noinline spin(n::Int) = (x = 1.0; for _ in 1:n; x = x * 1.0000001 + 1; end; x)
@noinline descend(depth::Int) = depth == 0 ? spin(20_000_000) : descend(depth - 1) + 1
@noinline größe(n::Int; twice=false) = spin(twice ? 2n : n) + 1

function shop()
    task = @async größe(5_000_000; twice=true)
    descend(45) + größe(5_000_000) + fetch(task)
end

shop()
@profile shop()

save(file, columns; options...) =
    open(io -> Profile.print(IOContext(io, :displaysize => (24, columns)); options...), file, "w")
save("wide.txt", 1000)
save("narrow.txt", 60)
save("grouped.txt", 1000; groupby=[:thread, :task])
save("pruned.txt", 1000; maxdepth=12)
