// Searches the whole field. With any argument it stops at (0, 0), which it heads for first.
#include <cstdio>
#include <cstring>
#include <deque>
#include <utility>

const int SIDE = 1002;
bool bale[SIDE][SIDE];
int distance[SIDE][SIDE];

int main(int arguments, char**) {
    int n, x, y;
    if (scanf("%d %d %d", &n, &x, &y) != 3) return 1;
    for (int a, b; n-- && scanf("%d %d", &a, &b) == 2;) bale[a][b] = true;
    memset(distance, -1, sizeof distance);
    distance[x][y] = 0;
    std::deque<std::pair<int, int>> queue{{x, y}};
    const int dx[] = {0, 1, 0, -1}, dy[] = {1, 0, -1, 0};
    while (!queue.empty() && (arguments == 1 || distance[0][0] < 0)) {
        auto [u, v] = queue.front();
        queue.pop_front();
        for (int i = 0; i < 4; i++) {
            int a = u + dx[i], b = v + dy[i];
            if (a < 0 || b < 0 || a >= SIDE || b >= SIDE || distance[a][b] >= 0) continue;
            distance[a][b] = distance[u][v] + bale[a][b];
            if (bale[a][b]) queue.emplace_back(a, b);
            else queue.emplace_front(a, b);
        }
    }
    printf("%d\n", distance[0][0]);
}
