// Stands in for VAMP's header of this name, which needs the library nigh. No package has that. Like
// nigh's, this is an exact k-d tree with 128 points in a leaf, so the paths are the same.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <vamp/vector.hh>
#include <vector>

namespace vamp::planning {

template <std::size_t dimension>
struct NNFloatArray {
    float *v;
};

template <std::size_t dimension>
struct NNNode {
    std::size_t index;
    NNFloatArray<dimension> array;

    FloatVector<dimension> as_vector() const {
        return FloatVector<dimension>(array.v);
    }
};

template <std::size_t dimension>
class NN {
    using Point = NNNode<dimension>;
    using Found = std::pair<Point, float>;
    static constexpr std::size_t LEAF = 128;

    struct Cell {
        std::vector<Point> points;
        std::size_t axis;
        float middle;
        std::unique_ptr<Cell[]> halves;
    } root;
    std::size_t count = 0;

    // At the median of the widest axis.
    static void split(Cell &cell) {
        const auto along = [](std::size_t axis) {
            return [axis](Point a, Point b) { return a.array.v[axis] < b.array.v[axis]; };
        };
        const auto first = cell.points.begin(), median = first + LEAF / 2, end = cell.points.end();
        float widest = -1;
        for (std::size_t axis = 0; axis < dimension; axis++) {
            const auto [low, high] = std::minmax_element(first, end, along(axis));
            if (const float width = high->array.v[axis] - low->array.v[axis]; width > widest)
                widest = width, cell.axis = axis;
        }
        std::nth_element(first, median, end, along(cell.axis));
        cell.middle = median->array.v[cell.axis];
        cell.halves.reset(new Cell[2]);
        cell.halves[0].points.assign(first, median);
        cell.halves[1].points.assign(median, end);
    }

    // `best` has the square of its distance.
    static void search(const Cell &cell, float *query, Found &best) {
        if (cell.halves) {
            const float beyond = query[cell.axis] - cell.middle;
            search(cell.halves[beyond > 0], query, best);
            if (beyond * beyond < best.second)
                search(cell.halves[!(beyond > 0)], query, best);
            return;
        }
        const FloatVector<dimension> at(query);
        for (const Point &point : cell.points)
            if (const float square = (point.as_vector() - at).squared_l2_norm();
                square < best.second)
                best = {point, square};
    }

  public:
    std::size_t size() const {
        return count;
    }

    void insert(Point point) {
        Cell *cell = &root;
        while (cell->halves)
            cell = &cell->halves[point.array.v[cell->axis] > cell->middle];
        cell->points.reserve(LEAF);
        cell->points.push_back(point);
        if (count++, cell->points.size() == LEAF)
            split(*cell);
    }

    std::optional<Found> nearest(NNFloatArray<dimension> query) const {
        Found best{{}, std::numeric_limits<float>::max()};
        search(root, query.v, best);
        return count ? std::optional(Found{best.first, std::sqrt(best.second)}) : std::nullopt;
    }
};

} // namespace vamp::planning
